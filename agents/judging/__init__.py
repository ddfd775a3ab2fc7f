"""Asks a model whether a turn meets a criterion, and believes only a clear answer."""

from agents.judging.answers import read_json
from agents.judging.judgement import Judgement, judge, masked

__all__ = ["Judgement", "judge", "masked", "read_json"]
