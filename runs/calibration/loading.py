"""Labelled examples, from a file's rows to reviews."""

from collections.abc import Sequence

from agents.models import Agent
from runs.calibration.layout import Example
from runs.models import LabelledExample, Review
from studio.accounts.models import User
from studio.lib.tables import TableError

MOST_EXAMPLES = 2000


class Load:
    """What loading these examples would do. Raises TableError if they are too many."""

    def __init__(self, agent: Agent, examples: Sequence[Example]) -> None:
        self.agent = agent
        loaded = {found.digest: found.review for found in agent.examples.select_related("review")}
        distinct: dict[str, Example] = {}
        for example in examples:
            distinct.setdefault(example.digest, example)
        self.new = {digest: example for digest, example in distinct.items() if digest not in loaded}
        self.relabelled = [
            (loaded[digest], example)
            for digest, example in distinct.items()
            if digest in loaded and loaded[digest].right_answer != example.right_answer
        ]
        self.known = len(examples) - len(self.new) - len(self.relabelled)
        self.passing = sum(example.right_answer for example in self.new.values())
        self.failing = len(self.new) - self.passing
        if (total := len(loaded) + len(self.new)) > MOST_EXAMPLES:
            raise TableError(f"That would make {total:,} examples, and a {agent.kind} may have {MOST_EXAMPLES:,}.")

    def save(self, file: str, author: User) -> None:
        """In the transaction that holds the agent's lock."""
        agent = self.agent
        reviews = Review.objects.bulk_create(
            Review(
                agent=agent,
                condition={agent.kind: agent.name, **({"variables": example.variables} if example.variables else {})},
                conversation=example.conversation,
                right_answer=example.right_answer,
                reason=example.reason,
                author=author,
                author_name=author.name,
            )
            for example in self.new.values()
        )
        LabelledExample.objects.bulk_create(
            LabelledExample(review=review, agent=agent, digest=digest, file=file, line=example.line)
            for review, (digest, example) in zip(reviews, self.new.items(), strict=True)
        )
        for review, example in self.relabelled:
            review.right_answer, review.reason = example.right_answer, example.reason
            review.author, review.author_name = author, author.name
            review.save()
            LabelledExample.objects.filter(review=review).update(file=file, line=example.line)
