"""Renders chat templates as transformers does. A line of input has a `template`, and the variables of `chats`."""

import json
import sys
from datetime import datetime
from typing import Any

from transformers.utils import chat_template_utils


class FixedDay(datetime):
    """The day that shard-lint renders with."""

    @classmethod
    def now(cls, tz: Any = None) -> "FixedDay":
        return cls(2025, 1, 15, 12)


def render(template: str, chat: dict[str, Any]) -> dict[str, str]:
    variables = {name: value for name, value in chat.items() if name != "messages"}
    try:
        prompts, _ = chat_template_utils.render_jinja_template([chat["messages"]], chat_template=template, **variables)
    except Exception as error:
        return {"raises": type(error).__name__, "message": str(error)[:100]}
    return {"prompt": prompts[0]}


def main() -> None:
    vars(chat_template_utils)["datetime"] = FixedDay
    for line in sys.stdin:
        case = json.loads(line)
        print(json.dumps([render(case["template"], chat) for chat in case["chats"]]))


if __name__ == "__main__":
    main()
