"""What PyInstaller cannot see that Lastcall needs."""

from importlib.metadata import files

from PyInstaller.utils.hooks import collect_all

# Commands and children are imported by name. The rule packs and the SDK stubs are data.
datas, binaries, hiddenimports = collect_all("lastcall")
hiddenimports += ["libcst.native"]
# The compiled tomli keeps its code in a module with a generated name.
hiddenimports += [file.name.partition(".")[0] for file in files("tomli") if "__mypyc" in file.name]
