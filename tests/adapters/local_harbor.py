"""What lets `harbor run` work without Docker: a folder for a container, and a scripted agent."""

import asyncio
import os
import re
import shutil
import tempfile
from pathlib import Path

from harbor.agents.base import BaseAgent
from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities

from tests.adapters.scripted import POLICY_COMMAND

_ROOTED = re.compile(r"(?<![\w./])/(?=(?:app|logs|tests|solution)\b)")


class Folder(BaseEnvironment):
    @staticmethod
    def type():
        return "folder"

    @property
    def capabilities(self):
        # Harbor would refuse the task otherwise. Nothing that is run here opens a connection.
        return EnvironmentCapabilities(disable_internet=True)

    def _validate_definition(self):
        assert (self.environment_dir / "Dockerfile").is_file()

    def _local(self, text):
        return _ROOTED.sub(f"{self.root}/", str(text))

    async def start(self, force_build):
        self.root = Path(tempfile.mkdtemp())
        shutil.copytree(self.environment_dir / "period", self.root / "app")
        for name in ("agent", "verifier", "artifacts"):
            (self.root / "logs" / name).mkdir(parents=True)

    async def stop(self, delete):
        shutil.rmtree(self.root, ignore_errors=True)

    async def upload_file(self, source_path, target_path):
        shutil.copy(source_path, self._local(target_path))

    async def upload_dir(self, source_dir, target_dir):
        shutil.copytree(source_dir, self._local(target_dir), dirs_exist_ok=True)

    async def download_file(self, source_path, target_path):
        shutil.copy(self._local(source_path), target_path)

    async def download_dir(self, source_dir, target_dir):
        shutil.copytree(self._local(source_dir), target_dir, dirs_exist_ok=True)

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        process = await asyncio.create_subprocess_exec(
            *("bash", "-c", self._local(command)),
            cwd=self.root / "app",
            env=os.environ | (env or {}),
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        out, err = await process.communicate()
        return ExecResult(stdout=out.decode(), stderr=err.decode(), return_code=process.returncode)


class Policy(BaseAgent):
    @staticmethod
    def name():
        return "policy"

    def version(self):
        return "1"

    async def setup(self, environment):
        pass

    async def run(self, instruction, environment, context):
        await environment.exec(POLICY_COMMAND)
        context.n_input_tokens, context.n_output_tokens = 100, 7
