"""The example's transforms against NumPy's, from files that NumPy writes."""

import os
import subprocess
import unittest
from pathlib import Path

import numpy as np

rng = np.random.default_rng(1)


def noise(*shape):
    return rng.normal(size=shape) + 1j * rng.normal(size=shape)


def run(*arguments):
    command = [os.environ["PROGRAM"], *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


class Transforms(unittest.TestCase):
    def expect(self, wanted, *arguments):
        result = run(*arguments, "-o", "out.npy")
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        found = np.load("out.npy")
        self.assertEqual(found.dtype, complex)
        self.assertEqual(found.shape, wanted.shape)
        self.assertLessEqual(np.linalg.norm(found - wanted), 1e-14 * np.linalg.norm(wanted))

    def refuses(self, message, *arguments):
        result = run(*arguments)
        self.assertEqual(result.returncode, 1)
        self.assertIn(message, result.stderr)

    def test_lengths(self):
        for length in (1, 2, 3, 4, 8, 16, 17, 32, 97, 360, 1024, 2048, 4099):
            with self.subTest(length):
                signal = noise(3, length)
                np.save("in.npy", signal)
                self.expect(np.fft.fft(signal), "in.npy")

    def test_the_inverse_takes_the_output(self):
        signal = noise(3, 100)
        np.save("in.npy", signal)
        self.expect(np.fft.ifft(signal), "in.npy", "--inverse")
        os.rename("out.npy", "back.npy")
        self.expect(signal, "back.npy")

    def test_types_and_layouts(self):
        signal = 100 * noise(3, 64)
        for stored in (
            signal[0],
            signal.astype("c8"),
            signal.astype(">c16"),
            np.asfortranarray(signal),
            signal.real,
            signal.real.astype("i2"),
            signal.real[:, :2],
            np.zeros((3, 64)),
        ):
            with self.subTest((stored.dtype, stored.shape)):
                np.save("in.npy", stored)
                self.expect(np.fft.fft(stored.astype(complex)), "in.npy")

    def test_a_pipe(self):
        signal = noise(3, 64)
        np.save("in.npy", signal)
        command = [os.environ["PROGRAM"], "-", "-o", "piped.npy"]
        subprocess.run(command, input=Path("in.npy").read_bytes(), capture_output=True, check=True)
        np.testing.assert_allclose(np.load("piped.npy"), np.fft.fft(signal), rtol=0, atol=1e-12)

    def test_refusals(self):
        for stored, message in (
            (noise(2, 3, 4), "has 3 axes"),
            (noise(0), "has no elements"),
            (np.array([1, np.nan, 3], complex), "element 1 of row 0 is not finite"),
            (np.full(4, 1e308, complex), "overflows"),
            (np.array(["a", "b"]), "strings"),
        ):
            with self.subTest(message):
                np.save("in.npy", stored)
                self.refuses(message, "in.npy")
        np.save("in.npy", noise(64))
        self.refuses("is the input", "in.npy", "-o", "in.npy")
        Path("in.npy").write_bytes(Path("in.npy").read_bytes()[:-8])
        self.refuses("truncated", "in.npy")
        Path("in.txt").write_text("1 2 3 4 5 6 7 8\n")
        self.refuses("not a .npy file", "in.txt")


unittest.main()
