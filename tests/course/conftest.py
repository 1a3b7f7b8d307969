import shutil

import matplotlib.pyplot as plt
import pytest

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture
def shell():
    """An IPython that shows figures inline, as a notebook's kernel does."""
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.core.pylabtools import select_figure_formats
    from traitlets.config import Config

    from sepkit.course import widgets

    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.display_formatter.active_types = shell.display_formatter.format_types
    shell.enable_gui = lambda gui=None: None
    plt.switch_backend("module://matplotlib_inline.backend_inline")
    select_figure_formats(shell, {"png"})
    yield shell
    widgets.shown.clear()
    plt.switch_backend("agg")
    shell.restore_sys_module_state()
    InteractiveShell.clear_instance()


@pytest.fixture
def page():
    """A tab of headless Chromium."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        page = browser.new_page(viewport={"width": 1280, "height": 1100})
        page.set_default_timeout(240_000)
        yield page
        browser.close()
