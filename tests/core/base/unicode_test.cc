#include "core/base/unicode.h"

#include <gtest/gtest.h>

#include <string>

namespace swellgrid {
namespace {

using std::string_literals::operator""s;

TEST(Unicode, AByteThatIsNotUtf8IsTakenAloneAndLosesNothingAfterIt) {
  EXPECT_EQ(CodePoints("a\xE9z波\xF0\x9F"), U"a\uFFFDz波\uFFFD\uFFFD");
  EXPECT_EQ(ValidLength("µ\xED\xA0\x80"), 2);
  EXPECT_EQ(ValidLength("µ🐁"), 6);
  EXPECT_EQ(Trimmed("\u00A0\t\xA0 a\u3000"), "\xA0 a");
  EXPECT_EQ(InstrumentText("\xB5V µV"), "µV µV");
}

TEST(Unicode, AccentsAreJoinedOrPartedAndCaseIsFolded) {
  EXPECT_EQ(Composed("e\u0301"), "\u00E9");
  EXPECT_EQ(Decomposed("\u00E9"), "e\u0301");
  EXPECT_EQ(CaseFolded("GRO\u0308ßE"), "grösse");
  EXPECT_EQ(LowerCased("GRÖßE"), "größe");
  EXPECT_EQ(Decomposed("\xE9"), "\xE9");
}

TEST(Unicode, Utf16IsReadByItsMarkUpToWhereItIsBroken) {
  const auto read = [](const std::string& bytes) { return ToUtf8(bytes, EncodingOf(bytes)); };
  EXPECT_EQ(read("\xFF\xFE\xB5\0\x3D\xD8\x01\xDC"s), "\uFEFFµ🐁");
  EXPECT_EQ(read("\xFE\xFF\0\xB5\xD8\x3D\xDC\x01"s), "\uFEFFµ🐁");
  EXPECT_EQ(read("\xFF\xFE\xB5\0\x3D\xD8z\0"s), "\uFEFFµ\xFF");
  EXPECT_EQ(read("\xFF\xFE\xB5\0\x01\xDCz\0"s), "\uFEFFµ\xFF");
  EXPECT_EQ(read("\xFF\xFE\xB5\0z"s), "\uFEFFµ\xFF");
  EXPECT_EQ(read("µ"), "µ");
}

}  // namespace
}  // namespace swellgrid
