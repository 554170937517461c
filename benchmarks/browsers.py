"""The system's Chromium, drawing WebGL without a graphics card."""

import shutil

FLAGS = [
    "--enable-unsafe-swiftshader",
    "--use-angle=swiftshader",
    "--disable-background-networking",
]


def launch_chromium(playwright):
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
