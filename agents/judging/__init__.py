"""Asks a model whether a turn meets a criterion, and believes only a clear answer."""

from agents.judging.answers import read_json
from agents.judging.judgement import Judgement, VerdictStore, judge, masked

__all__ = ["Judgement", "VerdictStore", "judge", "masked", "read_json"]
