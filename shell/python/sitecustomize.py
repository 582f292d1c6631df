"""Points editable installs of the repository's other checkouts at the one that ad is testing.

Python loads this from PYTHONPATH, after it has read its .pth files.
"""
import importlib.machinery
import os
import sys
from pathlib import Path


def _git_folder(checkout):
    marker = checkout / ".git"
    if marker.is_dir():
        return marker.resolve()
    own = (checkout / marker.read_text().partition(":")[2].strip()).resolve()
    return own.parent.parent if (own / "commondir").exists() else own


def _moved(entry, here):
    path = Path(entry).resolve()
    prefixes = [Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix)]
    if not os.path.isabs(entry) or any(prefix / "lib" in path.parents for prefix in prefixes):
        return entry
    top = next((each for each in (path, *path.parents) if os.path.exists(each / ".git")), None)
    if not top or top in (Path.home(), *Path.home().parents) or _git_folder(top) != _git_folder(here):
        return entry
    return str(here / path.relative_to(top))


def _redirect(here):
    sys.path[:] = [_moved(entry, here) for entry in sys.path]
    # setuptools has a finder for packages that share no folder of their own.
    for name, module in list(sys.modules.items()):
        if not name.startswith("__editable__"):
            continue
        for package, path in getattr(module, "MAPPING", {}).items():
            module.MAPPING[package] = _moved(path, here)
        for paths in getattr(module, "NAMESPACES", {}).values():
            paths[:] = [_moved(path, here) for path in paths]


sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
_hidden = importlib.machinery.PathFinder.find_spec("sitecustomize")
if _hidden and _hidden.origin:
    exec(_hidden.loader.get_code("sitecustomize"), {"__name__": "sitecustomize", "__file__": _hidden.origin})
if os.path.exists(os.path.join(os.environ.get("AD_CHECKOUT", os.devnull), ".git")):
    _redirect(Path(os.environ["AD_CHECKOUT"]))
