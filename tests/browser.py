"""Real Chromium, headless, that can reach this machine's loopback and nothing else.

A test module takes the fixture with `from browser import browser`. All modules share one process.
"""

import atexit
import json
import os
import shutil
from functools import cache

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

_FLAGS = [
    "--headless",
    "--window-size=1100,800",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


@cache
def chromium():
    binary, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (binary and driver):
        pytest.skip("needs chromium and chromedriver: apt-get install chromium chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium has no sandbox for root
    for flag in _FLAGS + ["--no-sandbox"] * is_root:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE", "performance": "ALL"})
    # With the driver's path given, Selenium downloads nothing.
    started = webdriver.Chrome(options, webdriver.ChromeService(driver))
    atexit.register(started.quit)
    return started


@pytest.fixture
def browser():
    """A Selenium driver on a blank page, with empty logs."""
    driver = chromium()
    driver.get("about:blank")
    requested(driver), errors(driver)
    return driver


def wait(driver, condition):
    """The first true result of `condition()`."""
    waiting = WebDriverWait(driver, 60, 0.02, [StaleElementReferenceException])
    return waiting.until(lambda _: condition())


def find(driver, selector):
    """The first element that a CSS selector matches, once there is one."""
    return wait(driver, lambda: driver.find_elements(By.CSS_SELECTOR, selector))[0]


def texts(driver, selector):
    """The text of each element that a CSS selector matches now."""
    script = "return [...document.querySelectorAll(arguments[0])].map(it => it.textContent)"
    return driver.execute_script(script, selector)


def requested(driver):
    """The addresses that pages have asked for since the last call, inline data aside."""
    events = (json.loads(it["message"])["message"] for it in driver.get_log("performance"))
    sent = (it["params"] for it in events if it["method"] == "Network.requestWillBeSent")
    addresses = (it["request"]["url"] for it in sent)
    return [it for it in addresses if not it.startswith(("data:", "blob:", "about:", "chrome"))]


def errors(driver):
    """What the console has reported since the last call: exceptions and refused loads."""
    return [it["message"] for it in driver.get_log("browser")]
