from models import Order, Settings
from pydantic import parse_obj_as


def receipt(order: Order) -> dict:
    return {**order.dict(), "currency": Settings().currency}


if __name__ == "__main__":
    rows = [{"code": "TEA-1", "items": ["sencha"]}]
    for order in parse_obj_as(list[Order], rows):
        print(receipt(order))
