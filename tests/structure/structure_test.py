"""Rules for the source that no compiler checks. They go by clang-format's layout, which the lint holds."""

import re
import unittest
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM_FOLDERS = ["client", "coordinator", "core", "kernels", "worker"]
MOST_FILES = 24

NAMESPACE = re.compile(r"namespace ?([\w:]*) \{")
DEFINITION = re.compile(r"(?:class|struct|union|enum class|enum) (?:alignas\(\w+\) |\[\[\w+\]\] )?([\w:]+)(?: final)?(?: \{| :|$)")


def shared_types(text):
    """The types that the linker takes to be the same in every file: those outside anonymous namespaces."""
    namespaces = []
    for line in text.splitlines():
        if opened := NAMESPACE.match(line):
            namespaces.append(opened[1])
        elif line.startswith("}  // namespace"):
            namespaces.pop()
        elif (defined := DEFINITION.match(line)) and all(namespaces):
            yield "::".join([*namespaces, defined[1]])


def defined_twice(sources):
    places = defaultdict(list)
    for name, text in sources.items():
        for type_name in set(shared_types(text)):
            places[type_name].append(name)
    return {type_name: names for type_name, names in places.items() if len(names) > 1}


def files_in(folders):
    return [path for folder in folders for path in sorted((ROOT / folder).rglob("*")) if path.is_file()]


class Structure(unittest.TestCase):
    # Two classes of one name link without a word, and the program then uses one's destructor for both.
    def test_no_type_is_defined_twice(self):
        sources = [path for path in files_in([*PROGRAM_FOLDERS, "tests"]) if path.suffix in (".h", ".cc", ".cu", ".cuh")]
        self.assertGreater(len(sources), 300)
        self.assertEqual(defined_twice({str(path.relative_to(ROOT)): path.read_text() for path in sources}), {})

    def test_a_second_definition_is_found_unless_it_is_private_to_its_file(self):
        first = "namespace swellgrid {\nclass Table {\n};\nclass Row;\n}  // namespace swellgrid\n"
        second = "namespace swellgrid {\nnamespace {\n}  // namespace\nstruct Table : Base {\n};\nclass Row {\n};\n"
        private = "namespace swellgrid {\nnamespace {\nclass Table {\n};\n"
        self.assertEqual(defined_twice({"a.h": first, "b.cc": second, "c.cc": private}), {"swellgrid::Table": ["a.h", "b.cc"]})

    def test_no_folder_is_too_full_to_take_in(self):
        counts = defaultdict(int)
        for path in files_in([*PROGRAM_FOLDERS, "cmake", "deploy", "docs", "proto", "tests"]):
            counts[str(path.parent.relative_to(ROOT))] += 1
        self.assertEqual({folder: count for folder, count in counts.items() if count > MOST_FILES}, {})


if __name__ == "__main__":
    unittest.main()
