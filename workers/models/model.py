"""The one form that every fitted or uploaded model takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from schemas.data import Label
from schemas.problems import InvalidInput
from workers.models.dense import Linear, Network
from workers.models.graph import Graph
from workers.models.links import AnyLink
from workers.models.trees import Trees

Body = Linear | Trees | Network | Graph
Scale = Literal["probability", "log_odds", "margin"]


@dataclass(frozen=True)
class Model:
    """The body turns raw features into margins, and the link turns those into the prediction.

    A regression has one margin. So has a classifier of two classes, for the second; with more, each class has its own.
    """

    features: list[str]
    body: Body
    link: AnyLink = "identity"
    classes: Sequence[Label] = ()
    levels: Mapping[str, list[str]] = field(default_factory=dict)
    """The labels of each categorical feature. The body reads a position in them; one past the end is any other."""
    needs_value: Sequence[str] = ()
    """Features in which a gap is refused, because the training library refuses it."""
    needs_known_level: Sequence[str] = ()
    """Likewise for a level outside `levels`."""


def response(model: Model, *, label: Label | None = None, scale: Scale | None = None) -> Model:
    """The model of one number: a class's probability (the default) or log-odds, or a regression's prediction or margin.

    Its link is `identity` wherever that number is the margin itself. It has one output, unless the link is a softmax,
    whose first output is then the class's.
    """
    link = response_link(model.link, scale)
    if not model.classes:
        return replace(model, link=link)
    index, body = class_index(model.classes, label), model.body
    if link in ("softmax", "softmax_logit"):
        body = body.keep_outputs([index, *(other for other in range(body.outputs) if other != index)])
    elif body.outputs > 1:
        body = body.keep_outputs([index])
    elif index == 0:
        body = body.rescaled(-1.0, 1.0 if model.link == "identity" else 0.0)
    return replace(model, body=body, link=link, classes=())


def response_link(link: AnyLink, scale: Scale | None) -> AnyLink:
    """The link of `response`, which a plan can know from the model's description."""
    if scale == "margin":
        return "identity"
    log_odds: dict[AnyLink, AnyLink] = {"logistic": "identity", "identity": "logit", "softmax": "softmax_logit"}
    return log_odds.get(link, link) if scale == "log_odds" else link


def class_index(classes: Sequence[Label], label: Label | None, *, pointer: str = "") -> int:
    """Of two classes, the default is the second."""
    if label is None and len(classes) == 2:
        return 1
    for index, known in enumerate(classes):
        if label is not None and (known == label or str(known) == str(label)):
            return index
    cause = f"The model has {len(classes)} classes" if label is None else f"The model has no class `{label}`"
    raise InvalidInput(f"{cause}. Name one of {', '.join(f'`{known}`' for known in classes[:20])}.", pointer=pointer)
