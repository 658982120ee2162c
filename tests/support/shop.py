"""A project with one installed library, which deprecates a method."""

SITE = ".venv/lib/python3.11/site-packages"
QUIET = "class Cart:\n    def size(self): return 0\n    def count(self): return 0\n"
WARNING = """import warnings
class Cart:
    def size(self): return 0
    def count(self):
        warnings.warn("count() is deprecated and will be removed in 3.0.", DeprecationWarning)
        return self.size()
"""
RULE = "shop/Cart.count"


def install(project, text=WARNING, version="2.0"):
    project.write(".venv/pyvenv.cfg", "version = 3.11.7\n")
    project.write(f"{SITE}/shop/__init__.py", text)
    project.write(f"{SITE}/shop-{version}.dist-info/METADATA", f"Name: shop\nVersion: {version}\n")
    project.write(f"{SITE}/shop-{version}.dist-info/RECORD", "shop/__init__.py,,\n")


def write(project):
    """`main.py` reaches the library only by way of `carts.py`."""
    install(project)
    project.write("pyproject.toml", '[project]\nname = "till"\ndependencies = ["shop"]\n')
    project.write("carts.py", "from shop import Cart\ndef open_cart() -> Cart: return Cart()\n")
    project.write("main.py", "from carts import open_cart\nprint(open_cart().count())\n")
    project.write("other.py", "import shop\nshop.Cart().count()\n")
    return project
