"""`extract_many` with a model, beside a loop over Pydantic's own validation and dump."""

import enum
import json
import random
import statistics
import time
from collections.abc import Callable
from typing import Any

import jsift
import pyarrow as pa
from pydantic import BaseModel, Field, ValidationError, field_validator

ROWS = 100_000
ROUNDS = 7
WORDS = ["red", "blue", "steel", "paper", "kite", "lamp", "bolt", "cable", "small", "large"]


class Status(str, enum.Enum):
    NEW = "new"
    PAID = "paid"
    SHIPPED = "shipped"


class Item(BaseModel):
    sku: str
    qty: int = Field(ge=1)
    price: float
    note: str | None = None


class Order(BaseModel):
    id: int
    customer: str
    status: Status
    items: list[Item]
    coupon: str | None = None
    is_gift: bool = False


class CheckedOrder(Order):
    """Its validator sends every row to Pydantic."""

    @field_validator("customer")
    @classmethod
    def stripped(cls, name: str) -> str:
        return name.strip()


def order(rng: random.Random) -> str:
    """Bare JSON, which Pydantic can read too. In 15% a quantity is a string, and 10% are wrong."""
    items: list[dict[str, Any]] = [
        {"sku": f"{rng.choice(WORDS)}-{rng.randrange(999)}", "qty": rng.randint(1, 9)}
        | {"price": rng.randrange(10_000) / 100}
        | ({"note": " ".join(rng.sample(WORDS, 4))} if rng.random() < 0.2 else {})
        for _ in range(rng.randint(1, 5))
    ]
    status = rng.choice(list(Status)).value
    value = {"id": rng.randrange(10**6), "customer": " ".join(rng.sample(WORDS, 2))}
    value |= {"status": status, "items": items}
    value |= {"coupon": rng.choice([None, "SPRING"]), "is_gift": True} if rng.random() < 0.3 else {}
    item, luck = rng.choice(items), rng.random()
    if luck < 0.15:
        item["qty"] = str(item["qty"])
    elif luck < 0.20:
        item["qty"] = rng.choice([0, "two", 2.5, None])
    elif luck < 0.23:
        value["status"] = "lost"
    elif luck < 0.25:
        del item["price"]
    return json.dumps(value)


def by_loop(model: type[Order], replies: list[str], keep: Callable[[Any], object]) -> None:
    for reply in replies:
        try:
            keep(model.model_validate_json(reply).model_dump())
        except ValidationError:
            keep(None)


def race(model: type[Order], replies: list[str]) -> None:
    policy, column = jsift.Policy(model=model), pa.array(replies)
    dumps: list[Any] = []
    by_loop(model, replies, dumps.append)
    assert pa.table(policy.extract_many(column))["value"].to_pylist() == dumps
    del dumps

    runners: dict[str, Callable[[], object]] = {
        "Pydantic loop, dumps dropped": lambda: by_loop(model, replies, id),
        "Pydantic loop, dumps kept": lambda: by_loop(model, replies, [].append),
        "extract_many, one thread": lambda: policy.extract_many(column, threads=1),
        "decide_many, one thread": lambda: policy.decide_many(column, threads=1),
    }
    times: dict[str, list[float]] = {name: [] for name in runners}
    for _ in range(ROUNDS):
        for name, run in runners.items():
            start = time.process_time()
            run()
            times[name].append(time.process_time() - start)
    medians = {name: statistics.median(spent) for name, spent in times.items()}
    baseline = medians["Pydantic loop, dumps dropped"]
    print(f"{model.__name__}, {len(replies):,} rows")
    for name, seconds in medians.items():
        print(f"  {name:30} {seconds / len(replies) * 1e9:6.0f} ns {baseline / seconds:5.1f}x")


def main() -> None:
    rng = random.Random(0)
    replies = [order(rng) for _ in range(ROWS)]
    race(Order, replies)
    race(CheckedOrder, replies)


if __name__ == "__main__":
    main()
