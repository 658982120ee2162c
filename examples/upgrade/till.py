"""Works on shop 2.0, with no warning, and fails in three ways on shop 3.0."""

import shop
from shop.utils import slug

cart = shop.Cart("EUR", True)
cart.add(slug("Green tea"), shop.Cash(3))
print(cart.total())
