"""Reads the training text that belongs to no world."""

from pathlib import Path


def pairs(sort: str) -> list[list[str]]:
    return [line.split(" | ") for line in lines(sort, "pairs")]


def lines(sort: str, folder: str = "messages") -> list[str]:
    files = sorted(Path(__file__).with_name(folder).glob(f"{sort}-*.txt"))
    return [line for file in files for line in file.read_text(encoding="utf-8").splitlines()]
