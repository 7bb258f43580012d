"""Instruments' own ABF and EDF files, through the real program, against what Neo reads from them.

Usage: neo_test.py PROGRAM RECORDINGS
"""

import csv
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

import neo
import numpy as np

PROGRAM, RECORDINGS = sys.argv.pop(1), Path(sys.argv.pop(1))


def channels_of(path):
    """The unit, times, values and tolerance of each channel."""
    reader = (neo.rawio.AxonRawIO if path.suffix == ".abf" else neo.rawio.EDFRawIO)(str(path))
    reader.parse_header()
    times, values = [], []
    for segment in range(reader.segment_count(0)):
        counts = reader.get_analogsignal_chunk(0, segment, None, None, stream_index=0)
        values.append(reader.rescale_signal_raw_to_float(counts, "float64", stream_index=0))
        times.append(reader.get_signal_t_start(0, segment, 0) + np.arange(len(counts)) / reader.get_signal_sampling_rate(0))
    times, values = np.concatenate(times), np.concatenate(values)
    # Neo works out an ABF file's gain in single precision. It divides an EDF file's range into one step more than the
    # format does, which moves a value by up to one step.
    return [(channel["units"], times, values[:, i], abs(channel["gain"]) if path.suffix == ".edf" else 1e-6 * np.abs(values[:, i]).max())
            for i, channel in enumerate(reader.header["signal_channels"])]


class AgainstNeo(unittest.TestCase):
    def test_every_frame_has_the_samples_that_neo_puts_under_it(self):
        lab = Path(self.enterContext(tempfile.TemporaryDirectory()))
        with zipfile.ZipFile(Path(__file__).parent / "released/0.2.0.zip") as released:
            released.extractall(lab)
        paths = sorted([*RECORDINGS.glob("*.abf"), *RECORDINGS.glob("*.edf")])
        self.assertTrue(paths)
        for path in paths:
            for channel, (unit, times, values, tolerance) in enumerate(channels_of(path)):
                with self.subTest(f"{path.name}, channel {channel}"):
                    # Twelve frames cover the recording, and no sample lies on an edge.
                    fps, offset, out = 12 / times[-1], -1.23456789, lab / f"{path.stem}-{channel}"
                    subprocess.run([PROGRAM, "run", lab / "slice.swell", "--stack", lab / "frames", "-o", out, "--only", "trace",
                                    "--fps", str(fps), "--trace", path, "--trace-channel", str(channel + 1), "--trace-offset", str(offset)],
                                   check=True, capture_output=True)
                    rows = list(csv.DictReader((out / "trace_data.csv").read_text().splitlines()))
                    self.assertGreaterEqual(len(rows), 8)
                    for frame, row in enumerate(rows):
                        under = values[np.floor((times - offset) * fps) == frame]
                        expected = [f(under) if len(under) else np.nan for f in (np.mean, np.median, np.std, np.min, np.max)]
                        found = [float(row[key] or "nan") for key in ("mean", "median", "std", "min", "max")]
                        np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance)
                        self.assertEqual(row["unit"], unit)


if __name__ == "__main__":
    unittest.main()
