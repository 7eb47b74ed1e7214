"""The built-in agent: a model in a loop with tools."""

from evaluation.agent.built_in import BuiltInAgent
from evaluation.agent.options import ModelOptions

__all__ = ["BuiltInAgent", "ModelOptions"]
