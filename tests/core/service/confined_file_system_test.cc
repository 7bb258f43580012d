#include "core/service/confined_file_system.h"

#include "tests/support/scratch.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Confined : public testing::Test {
 protected:
  Confined() {
    PutFile(ada_ / "own/file", "mine");
    PutFile(bo_ / "secret", "theirs");
    PutFile(ada_ / "state/key", "the service's");
  }

  Roots AdasRoots() const {
    Roots roots;
    v1::Root& root = *roots.Add();
    root.set_base(data_.path());
    root.set_below("ada");
    root.set_excluded(ada_ / "state");
    return roots;
  }

  // The error with the path taken out.
  std::string Refusal(const Path& path) {
    return ErrorOf(files_.ReadFile(path)).substr(path.native().size());
  }

  const Scratch data_;
  const Path ada_ = data_ / "ada";
  const Path bo_ = data_ / "ada2";
  ConfinedFileSystem files_{AdasRoots()};
};

TEST_F(Confined, LinksThatStayInsideAreFollowed) {
  fs::create_symlink("own", ada_ / "relative");
  fs::create_symlink(ada_ / "relative/file", ada_ / "absolute");
  EXPECT_EQ(Must(files_.ReadFile(ada_ / "relative/file")), "mine");
  EXPECT_EQ(Must(files_.ReadFile(ada_ / "absolute")), "mine");
  EXPECT_EQ(Must(files_.LinkStat(ada_ / "absolute")).kind, FileInfo::Kind::kLink);
  EXPECT_EQ(Must(files_.Stat(ada_ / "")).kind, FileInfo::Kind::kFolder);
}

TEST_F(Confined, NothingOutsideIsReadAndNoErrorTellsWhetherItExists) {
  fs::create_symlink(bo_, ada_ / "folder");
  fs::create_symlink("../ada2/secret", ada_ / "file");
  fs::create_symlink("../ada2/absent", ada_ / "dangling");
  fs::create_symlink("state", ada_ / "to-state");
  const std::string absent = Refusal(bo_ / "absent");
  EXPECT_THAT(absent, HasSubstr("outside"));
  for (const Path& path :
       {bo_ / "secret", ada_ / "../ada2/secret", ada_ / "folder/secret", ada_ / "folder/absent",
        ada_ / "file", ada_ / "dangling", ada_ / "state/key", ada_ / "to-state/key", Path("own/file")}) {
    EXPECT_EQ(Refusal(path), absent) << path;
  }
  EXPECT_FALSE(files_.List(ada_ / std::string("..\0x", 4)).ok());
}

TEST_F(Confined, NothingOutsideIsChanged) {
  fs::create_symlink(bo_, ada_ / "folder");
  fs::create_symlink(bo_ / "secret", ada_ / "file");
  fs::create_hard_link(bo_ / "secret", ada_ / "second-name");
  EXPECT_FALSE(files_.WriteFile(ada_ / "folder/new", {}).ok());
  EXPECT_FALSE(files_.MakeFolders(ada_ / "folder/a/b").ok());
  EXPECT_FALSE(files_.OpenForWriting(ada_ / "file").ok());
  EXPECT_FALSE(files_.OpenForWriting(ada_ / "second-name").ok());
  EXPECT_FALSE(files_.Rename(ada_ / "folder/secret", ada_ / "taken").ok());
  EXPECT_FALSE(files_.RemoveFile(ada_ / "folder/secret").ok());
  Must(files_.RemoveTree(ada_ / "folder"));
  EXPECT_THAT(Must(LocalFileSystem().List(bo_)), testing::ElementsAre("secret"));
}

TEST_F(Confined, TheUsersFolderItselfCannotBeSwappedForALink) {
  fs::rename(ada_, data_ / "moved");
  fs::create_symlink(bo_, ada_);
  EXPECT_THAT(Refusal(ada_ / "secret"), HasSubstr("outside"));
}

TEST_F(Confined, ALoopOfLinksEnds) {
  fs::create_symlink("loop", ada_ / "loop");
  EXPECT_THAT(Refusal(ada_ / "loop/file"), HasSubstr("symbolic links"));
}

TEST_F(Confined, WhatIsMadeTakesItsFoldersPermissions) {
  fs::permissions(ada_, fs::perms(02770));
  Must(files_.MakeFolders(ada_ / "a/b"));
  Must(files_.WriteFile(ada_ / "a/b/file", {}));
  EXPECT_EQ(fs::status(ada_ / "a/b").permissions(), fs::perms(02770));
  EXPECT_EQ(fs::status(ada_ / "a/b/file").permissions(), fs::perms(0660));
}

}  // namespace
}  // namespace swellgrid
