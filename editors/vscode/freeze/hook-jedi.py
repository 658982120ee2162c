"""jedi without its 5,000 stubs of third-party packages, none of which can prove a value to be an SDK's."""

from PyInstaller.utils.hooks import collect_data_files

datas = collect_data_files("jedi", excludes=["third_party/typeshed/stubs", "third_party/django-stubs"])
