"""Files that NumPy writes are loaded, and files that Brook saves are read by NumPy."""

import gzip
import io
import itertools
import os
import pickle
import subprocess
import tempfile
import unittest
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

SCALARS = {
    "bool": "?", "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4",
    "uint": "u4", "long": "i8", "ulong": "u8", "float": "f4", "double": "f8",
}  # fmt: skip
PADDED = [("a", "f4", 3), ("b", "u1"), ("c", "f8")]
TAIL = [("mass", "f8"), ("is_fixed", "?")]
NESTED = [
    ("tag", "i1"), ("one", TAIL), ("grid", TAIL, (2, 3)), ("corners", "i2", (4, 2)), ("last", "i4"),
]  # fmt: skip
WIDE = [
    ("a_name_that_is_long_enough_for_a_thousand_of_them_to_fill_64_kilobytes_" + "".join(n), "u1")
    for n in itertools.product("0123", repeat=5)
]

random = np.random.default_rng(8)


def sample(dtype: Any, shape: tuple[int, ...]) -> Any:
    """Varied values, and zeros for padding."""
    array = np.zeros(shape, dtype)
    if array.dtype.names:
        for name in array.dtype.names:
            copy_fields(array[name], sample(array[name].dtype, array[name].shape))
    elif array.dtype.kind == "f":
        array[...] = random.normal(size=shape)
    else:
        array[...] = random.integers(0, 2 if array.dtype.kind == "b" else 1 << 62, shape)
    return array


def copy_fields(to: Any, source: Any) -> Any:
    for name in to.dtype.names or ():
        copy_fields(to[name], source[name])
    if not to.dtype.names:
        to[...] = source
    return to


def stored_as(dtype: Any, array: Any, order: str = "C") -> Any:
    return copy_fields(np.zeros(array.shape, dtype, order), array)


def npy(array: Any, version: tuple[int, int] | None = None) -> bytes:
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def with_header(text: str, data: bytes = b"", version: bytes = b"\1\0") -> bytes:
    length = len(text).to_bytes(2 if version[0] == 1 else 4, "little")
    return b"\x93NUMPY" + version + length + text.encode("latin-1") + data


def header_of(descr: str = "'<f4'", shape: str = "(3,)", order: str = "False") -> bytes:
    return with_header(f"{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}}}\n")


class Files(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        warnings.filterwarnings("ignore", "Stored array in format")

    def convert(self, jobs: Iterable[tuple[str, bytes, str]]) -> Iterable[tuple[str, Path]]:
        """Each job is a type, a file's contents and the ending of the name to save it under."""
        arguments, saved = [], []
        for number, (brook_type, contents, ending) in enumerate(jobs):
            source = self.folder / f"{number}.npy"
            source.write_bytes(contents)
            saved.append(self.folder / f"{number}-saved{ending}")
            arguments += [brook_type, str(source), str(saved[-1])]
        run = subprocess.run([os.environ["CONVERT"], *arguments], capture_output=True, check=False)
        self.assertEqual((run.returncode in (0, 1), run.stderr), (True, b""))
        return zip(run.stdout.decode().splitlines(), saved, strict=True)

    def check(self, cases: Iterable[tuple[str, bytes, Any]]) -> None:
        """Each case is a type, a file's contents and the array that they stand for."""
        jobs = [
            (brook_type, contents, ending, expected)
            for brook_type, contents, expected in cases
            for ending in ([".npy"] if brook_type == "array" else [".npy", ".raw"])
        ]
        for job, (message, saved) in zip(jobs, self.convert(job[:3] for job in jobs), strict=True):
            brook_type, contents, ending, expected = job
            with self.subTest(type=brook_type, file=contents[:120], ending=ending):
                self.assertEqual(message, "ok")
                data = saved.read_bytes()
                start = len(data) - expected.nbytes
                self.assertEqual(data[start:], expected.reshape(-1).view("u1").tobytes())
                self.assertEqual(start % 64 if ending == ".npy" else start, 0)
                if ending == ".npy":
                    found = np.load(saved, max_header_size=1 << 20)
                    self.assertEqual((found.dtype, found.shape), (expected.dtype, expected.shape))
                    np.testing.assert_array_equal(found, expected)

    def test_scalars_in_every_version_and_order(self) -> None:
        cases = []
        versions = itertools.cycle([(1, 0), (2, 0), (3, 0)])
        for (name, code), byte_order, order in itertools.product(SCALARS.items(), "<>", "CF"):
            array = sample(code, (3, 4, 5))
            contents = npy(stored_as(byte_order + code, array, order), next(versions))
            cases += [(name, contents, array), ("array", contents, array)]
        self.check(cases)

    def test_shapes(self) -> None:
        shapes = [(1,), (7,), (0,), (0, 3), (3, 0, 2), (1, 5), (5, 1), (1, 1, 1, 1), (2, 3, 4, 5)]
        arrays = [sample("f4", shape) for shape in [*shapes, (700, 900), (70, 3, 2000)]]
        cases = [("float", npy(a.copy(order)), a) for a in arrays for order in "CF"]
        cases += [("array", npy(a), a) for a in arrays[: len(shapes)]]
        one = sample("f8", ())
        self.check([*cases, ("array", npy(one), one), ("double", npy(one), one.reshape(1))])

    def test_vectors_are_a_last_axis(self) -> None:
        cases = []
        for name, code, width in ("float3", "f4", 3), ("uchar4", "u1", 4), ("long2", "i8", 2):
            for shape, byte_order, order in itertools.product([(6,), (2, 3, 4, 5)], "<>", "CF"):
                array = sample(code, (*shape, width))
                cases.append((name, npy(stored_as(byte_order + code, array, order)), array))
        one, pixels = sample("f4", (1, 3)), sample("u1", (2, 3, 4))
        self.check([*cases, ("float3", npy(one[0]), one), ("fixed4", npy(pixels), pixels)])

    def test_complex_numbers_and_named_components_are_vectors(self) -> None:
        pairs, points = sample("f8", (4, 5, 2)), sample("f4", (6, 3))
        numbers = pairs.view("c16")[..., 0]
        named = np.rec.fromarrays([points[:, 2], points[:, 0], points[:, 1]], names="z,x,y")
        self.check([
            ("double2", npy(numbers), pairs),
            ("double2", npy(numbers.astype(">c16", order="F")), pairs),
            ("float3", npy(named), points),
        ])  # fmt: skip

    def test_structs_match_by_name_whatever_their_layout(self) -> None:
        cases = []
        types: dict[str, Any] = {
            "Padded": PADDED,
            "Tail": TAIL,
            "Nested": NESTED,
            "Foreign": [("größe", "i4")],
        }
        for (name, fields), order in itertools.product(types.items(), "CF"):
            aligned = np.dtype(fields, align=True)
            array = sample(aligned, (3, 5))
            for dtype in aligned, fields, fields[::-1], np.dtype(fields).newbyteorder():
                cases.append((name, npy(stored_as(dtype, array, order)), array))
        pairs = sample([("re", "f4"), ("im", "f4")], (4,))
        mixed = np.dtype({"names": ["re", "im"], "formats": [">f4", "<f4"], "offsets": [3, 21],
                          "titles": ["Real part", None], "itemsize": 40})  # fmt: skip
        foreign, wide = sample(types["Foreign"], (2,)), sample(WIDE, (2,))
        self.check([
            *cases,
            ("Pair", npy(stored_as(mixed, pairs)), pairs),
            ("Foreign", npy(foreign, (3, 0)), foreign),
            ("Wide", npy(wide, (2, 0)), wide),
        ])  # fmt: skip

    def test_headers_of_python_2_and_of_other_writers(self) -> None:
        array = sample("f4", (2, 3))
        headers = [
            "{'descr': '<f4', 'fortran_order': False, 'shape': (2L, 3L), }    \n",
            "{u'descr': u'<f4', u'fortran_order': False, u'shape': (2, 3)}\n",
            '{"shape":(2,3,),"fortran_order":False,"descr":"=f4"}',
            "{'descr': '<f',\n 'fortran_order': False,\t'shape': [2, 3], 'note': None}\0\0\0",
        ]
        cases = [("float", with_header(text, array.tobytes()), array) for text in headers]
        self.check([*cases, ("float", npy(array) + npy(array + 1), array)])

    def test_refusals_name_the_cause(self) -> None:
        floats = npy(sample("f4", (5, 4)))
        archive = io.BytesIO()
        np.savez(archive, x=np.ones(3))
        cases = [
            ("float", npy(np.ones(3)), "it holds 'double' (dtype '<f8'), not 'float'"),
            ("int", npy(np.ones(3, "u4")), "it holds 'uint' (dtype '<u4'), not 'int'"),
            ("float", npy(np.array([None])), "Python objects"),
            ("uchar", npy(np.array(["ab"])), "strings (dtype '<U2')"),
            ("uchar", npy(np.array([b"ab"])), "strings (dtype '|S2')"),
            ("long", npy(np.zeros(1, "M8[s]")), "dates"),
            ("array", npy(np.ones(3, "f2")), "half-precision floats"),
            ("double", header_of("'<f16'"), "long doubles"),
            ("float", npy(np.ones(3, "c8")), "complex numbers (dtype '<c8'), not 'float'"),
            ("array", npy(np.ones(3, "c8")), "'<c8', but an array holds single real numbers"),
            ("double", npy(np.zeros(2, TAIL)), "it holds structs"),
            ("Pair", floats, "it holds 'float' (dtype '<f4'), not 'Pair'"),
            ("Padded", npy(np.zeros(2, PADDED[:2])), "it has no field 'c'"),
            ("Tail", npy(np.zeros(2, [*TAIL, ("id", "i4")])), "a field 'id' that 'Tail' lacks"),
            (
                "Pair",
                npy(np.zeros(2, [("re", "f4"), ("im", "f8")])),
                "'im' is 'double', not 'float'",
            ),
            ("float3", floats, "the shape (5, 4), and 'float3' needs a last axis of 3"),
            ("float", npy(np.ones((2,) * 5, "f4")), "(2, 2, 2, 2, 2), and a stream has at most 4"),
            ("float", floats[:-1], "promises 80 bytes of elements, and there are 79"),
            *[("float", floats[:size], "it ends within its header") for size in (3, 7, 9, 127)],
            ("float", b"", "it is empty"),
            ("float", archive.getvalue(), "a zip archive, such as .npz"),
            ("float", gzip.compress(floats), "gzip"),
            ("float", pickle.dumps([1]), "pickle"),
            ("float", b"1.5,2.5\n3,4\n", "not a .npy file: it starts with `1.5,2.5`"),
            ("float", floats.replace(b"\n", b"\r\n"), "its line ends were converted"),
            ("float", with_header("{}", version=b"\4\0"), "version 4.0"),
            (
                "float",
                b"\x93NUMPY\2\0\xff\xff\xff\xff",
                "4294967295 bytes, and the limit is 1048576",
            ),
            ("float", with_header("{'descr': '<f4', 'shape': ()}"), "no 'fortran_order'"),
            ("float", with_header("{'descr' '<f4'}"), "expected ':' before `'<f4'}`"),
            ("float", with_header("{'descr': '<f4"), "expected a closing quote"),
            ("float", with_header("[" * 60000), "more than 80 levels"),
            ("float", header_of(shape="(-1,)"), "'shape' cannot be (-1,)"),
            ("float", header_of(order="'F'"), "'fortran_order' cannot be 'F'"),
            ("float", header_of(shape=f"({1 << 32}, {1 << 32})"), "the limit of 2^50 bytes"),
            ("float", header_of(shape=f"({10**30},)"), "the limit of 2^50 bytes"),
            ("float", header_of("'<x4\x1b'"), "'<x4?' is not a dtype"),
            ("float", header_of("[]"), "its elements hold nothing"),
            ("Pair", header_of("[('re', '<f4', (999999, 999999))]"), "1024 scalars"),
            ("Pair", header_of("[('re', [], (999999, 999999))]"), "passes the limits"),
        ]
        results = self.convert((brook_type, contents, ".npy") for brook_type, contents, _ in cases)
        for (_, _, cause), (message, saved) in zip(cases, results, strict=True):
            with self.subTest(cause):
                self.assertIn(cause, message)
                self.assertIn(f"cannot load '{self.folder}", message)
                self.assertFalse(saved.exists())

    def test_any_damage_to_a_header_gives_an_answer_and_no_crash(self) -> None:
        whole = npy(sample(np.dtype(NESTED, align=True), (2, 3)))
        jobs = []
        for _attempt in range(200):
            damaged = bytearray(whole)
            for at in random.integers(6, whole.index(b"}") + 1, random.integers(1, 4)):
                damaged[at] = random.choice(list(b"0129()[]{},:'\\ -LVcf\0\xff"))
            jobs.append(("Nested", bytes(damaged), ".npz"))  # which spares the saving
        for message, _ in self.convert(jobs):
            self.assertRegex(message, "^cannot (load|save) '.*: (it|its) ")


if __name__ == "__main__":
    unittest.main()
