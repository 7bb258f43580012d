// Writes RoiSet.zip with ImageJ's own encoder, and areas.txt with the pixels that ImageJ measures in each area of a
// frame 64 wide and 48 high: their count, and the sums of their x and their y. With Debian's libij-java:
//
//   java -cp /usr/share/java/ij.jar MakeRoiSet.java

import ij.gui.*;
import ij.io.*;
import ij.process.*;
import java.io.*;
import java.util.zip.*;

public class MakeRoiSet {
  static Roi named(String name, Roi roi) {
    roi.setName(name);
    return roi;
  }

  public static void main(String[] arguments) throws IOException {
    Roi wide = new Line(2.5, 3, 40, 30.25);
    wide.setStrokeWidth(5);
    Roi[] rois = {
      named("rectangle", new Roi(3, 4, 10, 6)),
      named("past the edge", new Roi(-5, 40, 20, 20)),
      named("oval", new OvalRoi(5, 6, 31, 20)),
      named("rounded", new Roi(10, 10, 30, 20, 12)),
      named("layer 2/3 \u00b5", new PolygonRoi(new int[] {2, 40, 55, 20}, new int[] {3, 8, 41, 30}, 4, Roi.POLYGON)),
      named("diamond", new PolygonRoi(new int[] {20, 30, 20, 10}, new int[] {5, 15, 25, 15}, 4, Roi.POLYGON)),
      named("freehand", new PolygonRoi(new float[] {5.3f, 50.8f, 30.1f}, new float[] {4.6f, 12.2f, 44.9f}, 3, Roi.FREEROI)),
      named("ellipse", new EllipseRoi(10, 10, 50, 35, 0.4)),
      named("ring", new ShapeRoi(new OvalRoi(8, 4, 40, 40)).not(new ShapeRoi(new Roi(20, 16, 10, 12)))),
      named("line", wide),
      named("path", new PolygonRoi(new int[] {1, 20, 30}, new int[] {2, 2, 40}, 3, Roi.POLYLINE)),
      named("electrode", new PointRoi(12, 34)),
      named("spots", new PointRoi(new float[] {1.5f, 60}, new float[] {2.25f, 7}, 2)),
    };
    try (ZipOutputStream zip = new ZipOutputStream(new FileOutputStream("RoiSet.zip"));
         PrintWriter areas = new PrintWriter("areas.txt")) {
      for (Roi roi : rois) {
        byte[] saved = RoiEncoder.saveAsByteArray(roi);
        zip.putNextEntry(new ZipEntry(roi.getName() + ".roi"));
        zip.write(saved);
        if (!roi.isArea()) continue;
        ImageProcessor frame = new ByteProcessor(64, 48);
        frame.setValue(1);
        frame.fill(RoiDecoder.openFromByteArray(saved));
        int count = 0, xs = 0, ys = 0;
        for (int y = 0; y < 48; y++) {
          for (int x = 0; x < 64; x++) {
            count += frame.get(x, y);
            xs += x * frame.get(x, y);
            ys += y * frame.get(x, y);
          }
        }
        areas.println(count + " " + xs + " " + ys);
      }
    }
  }
}
