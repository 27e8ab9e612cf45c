"""Evaluates an extraction agent on a labelled data set."""

from dataclasses import dataclass
from typing import Annotated, Literal

from soundstage.pack import Dataset, Interface, Lab, Pair, Range, Registry, Scorer


@dataclass
class Item:
    text: str
    expected: str


@dataclass
class Question:
    text: str
    model: str
    temperature: float


class Extractor(Interface[Question, str]):
    group = "agent"
    name = "city_extractor"


async def ask_a_model(
    lab: Lab, question: Question, prompt: str = "Name the city"
) -> str:
    """Has a model find the city."""
    asked = f"{prompt}: {question.text}"
    reply = await lab.ask(asked, model=question.model, temperature=question.temperature)
    return reply.text


async def city_eval(
    lab: Lab,
    agent: Extractor,
    dataset: Dataset[Item],
    model: Literal["large", "small"] = "large",
    temperature: Annotated[float, Range(0, 2)] = 0.7,
) -> None:
    """Evaluate an extraction agent on a labelled data set.

    Args:
        agent: Who extracts?
        dataset: From which data set?
        model: With which model?
        temperature: At what temperature?
    """
    lab.result.tag(model=model, temperature=temperature)
    lab.config_note("model", model, "It is the one that is evaluated")
    tracker, scorer = lab.tracker("eval"), Scorer("exact-match")
    for item in await lab.load(dataset):
        began = lab.elapsed()
        answer = await lab.call(agent, Question(item.text, model, temperature))
        latency_ms = 1000 * (lab.elapsed() - began)
        lab.agent_turn(item.text, answer, model=model, latency_ms=latency_ms)
        score = await lab.call(scorer, Pair(answer, item.expected))
        tracker.add(item.text, accuracy=score, latency_ms=latency_ms)

    accuracy = tracker.average("accuracy")
    lab.result.set(accuracy_mean=accuracy, n=tracker.count("accuracy"))
    lab.result.pass_if(accuracy >= 0.85, f"its accuracy is {accuracy:.3f}")
    lab.result.summarize(f"{model} has the accuracy {accuracy:.3f}")


def register_scenarios(registry: Registry) -> None:
    registry.procedure(city_eval, tags=["extraction"])
    registry.component(ask_a_model, Extractor, tags=["model"])
