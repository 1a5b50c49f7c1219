"""Open a workspace's review, and fetch its first page with all that the page loads."""

import re
import subprocess
import sys
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

command = [sys.executable, "-m", "tieout", "review", sys.argv[1], "--no-browser"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
    try:
        address = re.search(r"http\S+", server.stdout.readline())[0]
        browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        loaded = re.findall(r'<(?:link|script) [^>]*?"(/[^"]+)"', browser.open(address).read().decode())
        sizes = [len(browser.open(address.partition("/?")[0] + path).read()) for path in loaded]
    finally:
        server.terminate()
sys.exit(not (sizes and all(sizes)))
