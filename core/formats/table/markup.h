// Users' text inside our documents, where it must stay text.

#ifndef SWELLGRID_CORE_FORMATS_TABLE_MARKUP_H_
#define SWELLGRID_CORE_FORMATS_TABLE_MARKUP_H_

#include <string>
#include <string_view>

namespace swellgrid {

// For one line of Markdown. Control characters become spaces.
std::string MarkdownText(std::string_view text);

// For an element or attribute of a workbook, cut to `max_length` UTF-16 units.
std::string WorkbookText(std::string_view text, size_t max_length);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_TABLE_MARKUP_H_
