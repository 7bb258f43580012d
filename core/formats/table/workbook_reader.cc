#include "core/formats/table/workbook_reader.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <optional>
#include <pugixml.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "core/formats/table/workbook.h"
#include "core/formats/zip/zip_file.h"

namespace swellgrid {
namespace {

constexpr uint64_t kMaxXmlBytes = 64 << 20;
constexpr size_t kMaxWorkbookTextBytes = 64 << 20;
constexpr int kMaxSheetColumns = 16'384;

// Writers differ in the prefixes that they give to namespaces.
std::string_view LocalName(std::string_view name) { return name.substr(name.find(':') + 1); }

std::vector<pugi::xml_node> ChildrenNamed(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> children;
  for (const pugi::xml_node child : parent.children()) {
    if (LocalName(child.name()) == name) children.push_back(child);
  }
  return children;
}

pugi::xml_node ChildNamed(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([name](pugi::xml_node child) { return LocalName(child.name()) == name; });
}

// Of plain text, or of runs in several fonts.
std::string StringItemText(pugi::xml_node item) {
  std::string text = ChildNamed(item, "t").child_value();
  for (const pugi::xml_node run : ChildrenNamed(item, "r")) text += ChildNamed(run, "t").child_value();
  return absl::StrReplaceAll(text, {{"_x000D_", ""}, {"_x005F_", "_"}});
}

struct NumberFormat {
  bool is_date = false;
  bool is_time = false;
  // For a format such as `000`, which shows 7 as 007.
  int least_digits = 0;
};

// `code` is empty for a format that is built into Excel.
NumberFormat NumberFormatOf(int id, std::string_view code) {
  if (code.empty()) {
    return {.is_date = (id >= 14 && id <= 17) || id == 22 || (id >= 27 && id <= 31),
            .is_time = (id >= 18 && id <= 21) || (id >= 45 && id <= 47)};
  }
  if (code.find_first_not_of('0') == std::string_view::npos)
    return {.least_digits = std::min<int>(code.size(), 15)};
  // Less what is quoted, escaped or in brackets, such as a unit or a colour.
  std::string symbols;
  for (size_t i = 0; i < code.size(); ++i) {
    if (code[i] == '"' || code[i] == '[')
      i = std::min(code.find(code[i] == '"' ? '"' : ']', i + 1), code.size());
    else if (code[i] == '\\' || code[i] == '_' || code[i] == '*')
      ++i;
    else
      symbols += absl::ascii_tolower(code[i]);
  }
  const bool is_date = symbols.find_first_of("yd") != std::string::npos;
  return {.is_date = is_date, .is_time = !is_date && symbols.find_first_of("hs") != std::string::npos};
}

std::string NumberText(double value, NumberFormat format, bool counts_from_1904) {
  constexpr int64_t kSecondsPerDay = 86'400, kDaysToYear9999 = 2'950'000;
  if ((format.is_date || format.is_time) && value >= 0 && value < kDaysToYear9999) {
    const int64_t seconds = std::llround(value * kSecondsPerDay);
    const auto clock = [](int64_t sec) {
      return fmt::format("{:02}:{:02}:{:02}", sec / 3600, sec / 60 % 60, sec % 60);
    };
    if (format.is_time) return clock(seconds);
    const std::chrono::sys_days epoch =
        counts_from_1904 ? std::chrono::year(1904) / 1 / 1 : std::chrono::year(1899) / 12 / 30;
    const std::chrono::year_month_day date(epoch + std::chrono::days(seconds / kSecondsPerDay));
    return fmt::format("{:04}-{:02}-{:02}{}", static_cast<int>(date.year()),
                       static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                       seconds % kSecondsPerDay == 0 ? "" : " " + clock(seconds % kSecondsPerDay));
  }
  if (value == std::round(value) && std::abs(value) < 1e21)
    return fmt::format("{:0{}.0f}", value, std::max(format.least_digits, 1));
  return fmt::format("{:.15g}", value);
}

struct CellAddress {
  int row = 0;
  int column = -1;
};

// Of `B7`.
std::optional<CellAddress> ParseCellAddress(std::string_view name) {
  CellAddress address;
  for (; !name.empty() && absl::ascii_isupper(name[0]) && address.column < kMaxSheetColumns;
       name.remove_prefix(1))
    address.column = (address.column + 1) * 26 + (name[0] - 'A');
  const bool sound = absl::SimpleAtoi(std::string(name), &address.row) && address.row >= 1 &&
                     address.row <= kMaxSheetRows && address.column >= 0 && address.column < kMaxSheetColumns;
  return sound ? std::optional(address) : std::nullopt;
}

class WorkbookReader {
 public:
  WorkbookReader(const ZipFile& zip, size_t max_cells) : zip_(zip), cells_left_(max_cells) {}

  absl::StatusOr<std::vector<Worksheet>> Read() {
    pugi::xml_document workbook, relations;
    if (!Load("xl/workbook.xml", workbook).ok())
      return BadInput(R"(it is no Excel workbook that can be read; save it as .xlsx or as "CSV UTF-8")");
    SG_RETURN_IF_ERROR(Load("xl/_rels/workbook.xml.rels", relations));
    std::map<std::string, std::string> paths;
    for (const pugi::xml_node relation : relations.document_element().children()) {
      const std::string path = (std::filesystem::path("/xl") / relation.attribute("Target").value())
                                   .lexically_normal()
                                   .relative_path();
      const std::string_view type = relation.attribute("Type").value();
      if (type.ends_with("/worksheet")) paths[relation.attribute("Id").value()] = path;
      if (type.ends_with("/sharedStrings") && strings_.empty()) SG_RETURN_IF_ERROR(ReadStrings(path));
      if (type.ends_with("/styles") && formats_.empty()) SG_RETURN_IF_ERROR(ReadFormats(path));
    }
    const pugi::xml_node top = workbook.document_element();
    counts_from_1904_ = ChildNamed(top, "workbookPr").attribute("date1904").as_bool();
    std::vector<Worksheet> sheets;
    for (const pugi::xml_node listed : ChildrenNamed(ChildNamed(top, "sheets"), "sheet")) {
      const auto path = paths.find(
          listed.find_attribute([](pugi::xml_attribute one) { return LocalName(one.name()) == "id"; })
              .value());
      if (path == paths.end() || std::strcmp(listed.attribute("state").as_string("visible"), "visible") != 0)
        continue;
      Worksheet& sheet = sheets.emplace_back(listed.attribute("name").value());
      SG_RETURN_IF_ERROR(
          Within(fmt::format(R"(worksheet "{}")", sheet.name), ReadCells(path->second, sheet)));
    }
    return sheets;
  }

 private:
  absl::Status Load(const std::string& path, pugi::xml_document& document) {
    const auto member =
        std::find_if(zip_.members().begin(), zip_.members().end(),
                     [&](const ZipFile::Member& one) { return absl::EqualsIgnoreCase(one.name, path); });
    if (member == zip_.members().end()) return BadInput("the workbook is damaged: it lacks {}", path);
    if (member->entry.size > xml_bytes_left_)
      return BadInput("the workbook unpacks to more than the limit of {} MiB", kMaxXmlBytes >> 20);
    xml_bytes_left_ -= member->entry.size;
    std::vector<uint8_t> xml(member->entry.size);
    SG_ASSIGN_OR_RETURN(const auto reader, zip_.OpenInflated(*member));
    SG_RETURN_IF_ERROR(Within(path, reader->ReadExactly(xml)));
    const pugi::xml_parse_result parsed =
        document.load_buffer(xml.data(), xml.size(), pugi::parse_default | pugi::parse_ws_pcdata_single);
    return parsed ? absl::OkStatus()
                  : BadInput("the workbook is damaged: {}: {}", path, parsed.description());
  }

  absl::Status ReadStrings(const std::string& path) {
    pugi::xml_document document;
    SG_RETURN_IF_ERROR(Load(path, document));
    for (const pugi::xml_node item : ChildrenNamed(document.document_element(), "si"))
      strings_.push_back(StringItemText(item));
    return absl::OkStatus();
  }

  absl::Status ReadFormats(const std::string& path) {
    pugi::xml_document document;
    SG_RETURN_IF_ERROR(Load(path, document));
    std::map<int, NumberFormat> custom;
    for (const pugi::xml_node format :
         ChildrenNamed(ChildNamed(document.document_element(), "numFmts"), "numFmt")) {
      const int id = format.attribute("numFmtId").as_int();
      custom[id] = NumberFormatOf(id, format.attribute("formatCode").value());
    }
    for (const pugi::xml_node style :
         ChildrenNamed(ChildNamed(document.document_element(), "cellXfs"), "xf")) {
      const int id = style.attribute("numFmtId").as_int();
      formats_.push_back(custom.contains(id) ? custom[id] : NumberFormatOf(id, ""));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> CellText(pugi::xml_node cell) const {
    const std::string_view type = cell.attribute("t").as_string("n");
    if (type == "inlineStr") return StringItemText(ChildNamed(cell, "is"));
    std::string value = ChildNamed(cell, "v").child_value();
    if (value.empty() && type != "str" && !ChildNamed(cell, "f").empty()) {
      return BadInput("cell {} has a formula with no saved result; open the workbook in Excel and save it",
                      cell.attribute("r").value());
    }
    if (value.empty()) return value;
    if (type == "b") return value == "0" ? "FALSE" : "TRUE";
    if (type == "s") {
      size_t index = 0;
      if (absl::SimpleAtoi(value, &index) && index < strings_.size()) return strings_[index];
      return BadInput("the workbook is damaged: it lacks the text of cell {}", cell.attribute("r").value());
    }
    double number = 0;
    if (type != "n" || !absl::SimpleAtod(value, &number)) return value;
    const size_t style = cell.attribute("s").as_uint();
    return NumberText(number, style < formats_.size() ? formats_[style] : NumberFormat(), counts_from_1904_);
  }

  absl::Status Put(CellAddress address, const std::string& text, Worksheet& sheet) {
    if (text.empty()) return absl::OkStatus();
    if (cells_left_ == 0 || text.size() > text_bytes_left_)
      return BadInput("it has too many cells, or too much text");
    --cells_left_;
    text_bytes_left_ -= text.size();
    sheet.rows[address.row][address.column] = text;
    return absl::OkStatus();
  }

  // `range` is such as `B2:B5`.
  absl::Status FillMerged(std::string_view range, Worksheet& sheet) {
    const std::optional<CellAddress> first = ParseCellAddress(range.substr(0, range.find(':'))),
                                     last = ParseCellAddress(range.substr(range.find(':') + 1));
    if (!first || !last || !sheet.rows.contains(first->row) ||
        !sheet.rows[first->row].contains(first->column))
      return absl::OkStatus();
    const std::string text = sheet.rows[first->row][first->column];
    for (auto row = sheet.rows.upper_bound(first->row); row != sheet.rows.end() && row->first <= last->row;
         ++row)
      SG_RETURN_IF_ERROR(Put({row->first, first->column}, text, sheet));
    return absl::OkStatus();
  }

  absl::Status ReadCells(const std::string& path, Worksheet& sheet) {
    pugi::xml_document document;
    SG_RETURN_IF_ERROR(Load(path, document));
    const pugi::xml_node top = document.document_element();
    CellAddress address;
    // A row or cell that gives no address follows the one before it.
    for (const pugi::xml_node row : ChildrenNamed(ChildNamed(top, "sheetData"), "row")) {
      address = {std::clamp(row.attribute("r").as_int(address.row + 1), 1, kMaxSheetRows)};
      for (const pugi::xml_node cell : ChildrenNamed(row, "c")) {
        address = ParseCellAddress(cell.attribute("r").value())
                      .value_or(CellAddress{address.row, address.column + 1});
        SG_ASSIGN_OR_RETURN(const std::string text, CellText(cell));
        SG_RETURN_IF_ERROR(Put(address, text, sheet));
      }
    }
    for (const pugi::xml_node merged : ChildrenNamed(ChildNamed(top, "mergeCells"), "mergeCell"))
      SG_RETURN_IF_ERROR(FillMerged(merged.attribute("ref").value(), sheet));
    return absl::OkStatus();
  }

  const ZipFile& zip_;
  size_t cells_left_;
  size_t text_bytes_left_ = kMaxWorkbookTextBytes;
  uint64_t xml_bytes_left_ = kMaxXmlBytes;
  bool counts_from_1904_ = false;
  std::vector<std::string> strings_;
  // By a cell's style.
  std::vector<NumberFormat> formats_;
};

}  // namespace

absl::StatusOr<std::vector<Worksheet>> ReadWorkbook(std::string_view bytes, size_t max_cells) {
  const auto read_at = [bytes](uint64_t offset, MutableBytes into) {
    if (offset > bytes.size() || into.size() > bytes.size() - offset) return BadInput("it is cut short");
    std::copy_n(bytes.begin() + offset, into.size(), into.begin());
    return absl::OkStatus();
  };
  SG_ASSIGN_OR_RETURN(const auto zip,
                      Within("the workbook is damaged", ZipFile::Open(bytes.size(), read_at)));
  return WorkbookReader(*zip, max_cells).Read();
}

}  // namespace swellgrid
