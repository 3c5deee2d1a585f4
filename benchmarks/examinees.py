"""Simulated examinees of a skills document."""

import random
from typing import Any


class Examinees:
    """Each has three skills in four, and slips or guesses right one time in ten."""

    def __init__(self, document: dict[str, Any]) -> None:
        self._needs = {item["id"]: set(item["skills"]) for item in document["items"]}
        self._skills, self._chance = [skill["id"] for skill in document["skills"]], random.Random(0)

    def new_skills(self) -> set[str]:
        return {skill for skill in self._skills if self._chance.random() < 0.75}

    def outcome(self, skills: set[str], item: str) -> int:
        return int((self._needs[item] <= skills) != (self._chance.random() < 0.1))
