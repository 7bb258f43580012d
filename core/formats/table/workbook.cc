#include "core/formats/table/workbook.h"

#include <fmt/format.h>
#include <isa-l/crc.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "core/formats/table/markup.h"
#include "core/formats/table/row_text.h"
#include "core/formats/zip/deflater.h"
#include "core/formats/zip/memory_file.h"
#include "core/formats/zip/zip_writer.h"

namespace swellgrid {
namespace {

constexpr std::string_view kDeclaration = R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>)";
constexpr std::string_view kSpreadsheetMl = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
constexpr std::string_view kRelations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

// Style 1 is the header's bold.
constexpr std::string_view kStyles =
    R"(<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>)"
    R"(<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>)"
    R"(<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>)"
    R"(<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>)"
    R"(<cellXfs count="2"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>)"
    R"(<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/></cellXfs>)"
    R"(<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>)";

// A file inside the workbook, deflated as it is made.
class Part {
 public:
  Part() { Add(kDeclaration); }

  void Add(std::string_view xml) {
    entry_.size += xml.size();
    entry_.crc = crc32_gzip_refl(entry_.crc, AsBytes(xml).data(), xml.size());
    deflater_->Append(AsBytes(xml));
    Keep(deflater_->Take());
  }
  void Finish() {
    Keep(deflater_->Finish());
    deflater_.reset();
  }
  absl::Status WriteTo(ZipWriter& zip, std::string_view name) const {
    SG_RETURN_IF_ERROR(zip.Begin(name, entry_));
    for (const std::string& piece : deflated_) SG_RETURN_IF_ERROR(zip.Append(AsBytes(piece)));
    return absl::OkStatus();
  }

 private:
  void Keep(std::string piece) {
    entry_.compressed_size += piece.size();
    deflated_.emplace_back(std::move(piece)).shrink_to_fit();
  }

  std::unique_ptr<Deflater> deflater_ = std::make_unique<Deflater>(Deflater::Wrapper::kNone);
  ZipEntry entry_{.method = ZipEntry::kDeflated};
  // Small pieces fit in the memory that the measuring has freed, and are never moved to make room.
  std::vector<std::string> deflated_;
};

// A, B … Z, AA, AB…
std::string ColumnLetters(size_t column) {
  return (column < 26 ? "" : ColumnLetters(column / 26 - 1)) + static_cast<char>('A' + column % 26);
}

// Turns one table into as many sheets as it needs.
class SheetWriter {
 public:
  SheetWriter(const Table& table, int max_rows) : table_(table) {
    for (size_t i = 0; i < table.columns.size(); ++i) cell_starts_.push_back(R"(<c r=")" + ColumnLetters(i));
    table.for_each_row([&](const Table::Row& row) {
      if (rows_ == max_rows) EndSheet();
      if (rows_ == 0) BeginSheet(row);
      AddRow(row);
    });
    if (rows_ == 0) BeginSheet({});
    EndSheet();
  }

  std::vector<Part> TakeParts() { return std::move(parts_); }

 private:
  void BeginSheet(const Table::Row& first_row) {
    parts_.emplace_back();
    std::string head =
        fmt::format(R"(<worksheet xmlns="{}"><sheetViews><sheetView workbookViewId="0">)"
                    R"(<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>)"
                    "</sheetView></sheetViews><cols>",
                    kSpreadsheetMl);
    for (size_t i = 0; i < table_.columns.size(); ++i) {
      const bool is_text = i < first_row.size() && std::holds_alternative<std::string>(first_row[i]);
      // A list of names and values has the room for long names.
      const size_t least = !is_text ? 12 : (table_.columns.size() == 2 ? 44 : 20);
      head += fmt::format(R"(<col min="{0}" max="{0}" width="{1}" customWidth="1"/>)", i + 1,
                          std::clamp<size_t>(table_.columns[i].size() + 3, least, 60));
    }
    xml_.Add(head + "</cols><sheetData>");
    AddRow({table_.columns.begin(), table_.columns.end()});
  }

  void AddRow(const Table::Row& row) {
    constexpr size_t kPieceBytes = 128 << 10;
    // Cells need no addresses if none is skipped. A very long sheet is then half the size, and deflates to a
    // third.
    constexpr int kMostAddressedRows = 20'000;
    const bool addressed = ++rows_ <= kMostAddressedRows;
    const std::string number = addressed ? std::to_string(rows_) + '"' : "";
    xml_.Add("<row");
    if (addressed) xml_.Add(R"( r=")"), xml_.Add(number);
    xml_.Add(">");
    for (size_t i = 0; i < row.size(); ++i) {
      const auto* text = std::get_if<std::string>(&row[i]);
      if (text != nullptr ? text->empty() : !IsNumber(row[i])) {
        if (!addressed) xml_.Add("<c/>");
        continue;
      }
      if (addressed) {
        xml_.Add(cell_starts_[i]), xml_.Add(number);
      } else {
        xml_.Add("<c");
      }
      if (text == nullptr) {
        xml_.Add("><v>"), xml_.AddNumber(row[i]), xml_.Add("</v></c>");
        continue;
      }
      xml_.Add(rows_ == 1 ? R"( s="1")" : "");
      xml_.Add(R"( t="inlineStr"><is><t xml:space="preserve">)");
      xml_.Add(WorkbookText(*text, kMaxCellLength)), xml_.Add("</t></is></c>");
    }
    xml_.Add("</row>");
    if (xml_.text().size() < kPieceBytes) return;
    parts_.back().Add(xml_.text());
    xml_.Clear();
  }

  void EndSheet() {
    xml_.Add("</sheetData></worksheet>");
    parts_.back().Add(xml_.text());
    xml_.Clear();
    parts_.back().Finish();
    rows_ = 0;
  }

  const Table& table_;
  std::vector<std::string> cell_starts_;
  std::vector<Part> parts_;
  // Of the sheet being written, and not yet in its part.
  RowText xml_;
  int rows_ = 0;
};

// The parts that say what the workbook holds, by their names in it.
std::vector<std::pair<std::string, std::string>> IndexParts(const std::vector<std::string>& sheet_names) {
  const auto type = [](std::string_view path, std::string_view kind) {
    return fmt::format(
        R"(<Override PartName="/xl/{}.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"/>)",
        path, kind);
  };
  const auto relation = [](std::string_view id, std::string_view kind, std::string_view path) {
    return fmt::format(R"(<Relationship Id="{}" Type="{}/{}" Target="{}.xml"/>)", id, kRelations, kind, path);
  };
  const auto relations = [](std::string_view list) {
    return fmt::format(
        R"(<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>)",
        list);
  };
  std::string types = type("workbook", "sheet.main") + type("styles", "styles");
  std::string links = relation("styles", "styles", "styles"), sheets;
  for (size_t number = 1; number <= sheet_names.size(); ++number) {
    const std::string path = fmt::format("worksheets/sheet{}", number);
    types += type(path, "worksheet");
    links += relation(fmt::format("rId{}", number), "worksheet", path);
    sheets +=
        fmt::format(R"(<sheet name="{0}" sheetId="{1}" r:id="rId{1}"/>)", sheet_names[number - 1], number);
  }
  return {
      {"[Content_Types].xml",
       R"(<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">)"
       R"(<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>)"
       R"(<Default Extension="xml" ContentType="application/xml"/>)" +
           types + "</Types>"},
      {"_rels/.rels", relations(relation("rId1", "officeDocument", "xl/workbook"))},
      {"xl/workbook.xml",
       fmt::format(
           R"(<workbook xmlns="{}" xmlns:r="{}"><bookViews><workbookView/></bookViews><sheets>{}</sheets></workbook>)",
           kSpreadsheetMl, kRelations, sheets)},
      {"xl/_rels/workbook.xml.rels", relations(links)},
      {"xl/styles.xml", fmt::format(R"(<styleSheet xmlns="{}">{}</styleSheet>)", kSpreadsheetMl, kStyles)}};
}

}  // namespace

absl::Status WriteWorkbook(std::span<const Sheet> sheets, OutputFile& file, int max_rows) {
  std::vector<std::vector<Part>> parts(sheets.size());
  tbb::parallel_for(size_t{0}, sheets.size(),
                    [&](size_t i) { parts[i] = SheetWriter(sheets[i].table, max_rows).TakeParts(); });
  std::vector<std::string> names;
  for (size_t i = 0; i < sheets.size(); ++i) {
    names.push_back(sheets[i].name);
    for (size_t more = 2; more <= parts[i].size(); ++more)
      names.push_back(fmt::format("{} {}", sheets[i].name, more));
  }

  ZipWriter zip(file);
  for (const auto& [name, xml] : IndexParts(names))
    SG_RETURN_IF_ERROR(zip.Add(name, std::string(kDeclaration) + xml));
  int number = 0;
  for (std::vector<Part>& of_table : parts) {
    for (const Part& part : std::exchange(of_table, {}))
      SG_RETURN_IF_ERROR(part.WriteTo(zip, fmt::format("xl/worksheets/sheet{}.xml", ++number)));
  }
  return zip.Finish();
}

absl::StatusOr<std::string> WorkbookFile(std::span<const Sheet> sheets, int max_rows) {
  MemoryFile file;
  SG_RETURN_IF_ERROR(WriteWorkbook(sheets, file, max_rows));
  return std::move(file.contents());
}

}  // namespace swellgrid
