"""Puts the extension's compiled loader in the wheel, where there is a C compiler."""

import runpy
import sysconfig
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

FOLDER = "duckts/hosts/extension"


class LoaderHook(BuildHookInterface):
    def initialize(self, version, build_data):
        self._scratch = tempfile.TemporaryDirectory()
        if version == "editable":  # `duckts install` then compiles the source as it stands
            return
        compiler = runpy.run_path(str(Path(self.root, FOLDER, "compiler.py")))
        loader = Path(self._scratch.name, compiler["PREBUILT"].name)
        try:
            compiler["compile_loader"](loader)
        except OSError as error:
            self.app.display_warning(f"duckts: building without the loadable extension: {error}")
            return
        build_data["force_include"][str(loader)] = f"{FOLDER}/{loader.name}"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")

    def finalize(self, version, build_data, artifact_path):
        self._scratch.cleanup()
