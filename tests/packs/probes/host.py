"""What the probes share. They run on every interpreter from 3.8 on."""

import ctypes.util
import functools
import importlib.util


def set_up_django():
    """Returns whether this release is one of Django's."""
    if importlib.util.find_spec("django") is None:
        return False
    import django
    from django.conf import settings

    # Where GDAL is missing, each module of GeoDjango would search for it again, with a compiler.
    ctypes.util.find_library = functools.lru_cache(ctypes.util.find_library)
    apps = "admin auth contenttypes flatpages messages redirects sessions sitemaps sites staticfiles"
    if importlib.util.find_spec("psycopg2"):
        apps += " postgres"
    settings.configure(
        INSTALLED_APPS=[f"django.contrib.{app}" for app in apps.split()],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
        TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates"}],
        SECRET_KEY="example",
        ALLOWED_HOSTS=["*"],
        USE_TZ=True,
    )
    django.setup()
    return True
