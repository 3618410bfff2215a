"""Serve a small shop: parse its logs, keep its books, plan its routes and render its pages.

The arguments are SEED and ROUNDS. It prints a checksum.
"""

import binascii
import bisect
import collections
import csv
import datetime
import functools
import heapq
import io
import itertools
import json
import math
import pickle
import re
import struct
import sys

state = int(sys.argv[1])
SYLLABLES = "an ter is con de ly ing ro ma ti ex pre st ou ea ble qu th er ö".split()


def below(limit):
    global state
    state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
    return (state >> 33) % limit


WORDS = ["".join(SYLLABLES[below(1 + below(20))] for _ in range(1 + below(4))) for _ in range(400)]


def word():
    return WORDS[below(len(WORDS))]


LOG_LINE = re.compile(r'(?P<host>[\d.]+) \[(?P<time>[^]]+)] "(GET|POST) (?P<path>\S+)" (\d+)$')


def read_logs():
    start = datetime.datetime(2025, 1, 1)
    lines = ['10.0.%d.%d [%s] "%s /%s/%s?page=%d" %d' % (
        below(4), below(30), (start + datetime.timedelta(seconds=below(10**6))).isoformat(),
        "GET" if below(5) else "POST", word(), word(), below(9), below(9000)) for _ in range(250)]
    hits, by_day = collections.Counter(), collections.defaultdict(set)
    for match in map(LOG_LINE.match, lines):
        path, _, query = match["path"].partition("?")
        hits[path.split("/")[1].title()] += int(match[5]) + len(dict([query.split("=")]))
        by_day[datetime.datetime.fromisoformat(match["time"]).weekday()].add(match["host"])
    masked = re.sub(r"\b(\d+)\.(\d+) ", lambda match: f"{int(match[1]):02x}.* ", "\n".join(lines))
    return hits.most_common(5), sorted(map(len, by_day.values())), len(masked.encode())


class OutOfStock(Exception):
    pass


class Article:
    def __init__(self, name, cents, stock=3):
        self.name, self.cents, self.stock = name, cents, stock

    def __lt__(self, other):
        return (self.price, self.name) < (other.price, other.name)

    @property
    def price(self):
        return self.cents / 100

    def take(self, count):
        if count > self.stock:
            raise OutOfStock(self.name)
        self.stock -= count
        return count * self.price


class Offer(Article):
    def __init__(self, *args, discount, **options):
        super().__init__(*args, **options)
        self.discount = discount

    @property
    def price(self):
        return round(super().price * (1 - self.discount), 2)


class Transaction:
    def __init__(self, journal):
        self.journal = journal

    def __enter__(self):
        return self.journal.append

    def __exit__(self, kind, error, traceback):
        if error:
            self.journal.append({"missing": str(error), "paid": None})
        return isinstance(error, OutOfStock)


def keep_books():
    articles = sorted(Article(word(), below(5000)) if below(3)
                      else Offer(word(), below(5000), discount=below(40) / 100, stock=9)
                      for _ in range(120))
    journal = []
    for number in range(500):
        article = articles[below(len(articles))]
        with Transaction(journal) as note:
            note({"id": number, "paid": article.take(1 + below(2)), "tags": [word(), word()],
                  "offer": hasattr(article, "discount")})
    restored = json.loads(json.dumps(journal, sort_keys=True))
    sheet = io.StringIO()
    copies = pickle.loads(pickle.dumps(articles))
    csv.writer(sheet).writerows(vars(each).values() for each in copies)
    packed = b"".join(struct.pack("<If", entry["id"], entry["paid"])
                      for entry in restored if entry["paid"] is not None)
    return (binascii.crc32(packed), len(json.dumps(restored[:40], indent=2)),
            sum(int(row[1]) for row in csv.reader(sheet.getvalue().splitlines())))


def plan_routes():
    places = [(below(1000) / 7, below(1000) / 7) for _ in range(150)]
    roads = {start: [(math.dist(places[start], places[end]), end)
                     for end in {below(len(places)) for _ in range(5)}]
             for start in range(len(places))}

    def reach(start):
        queue, seen = [(0.0, start)], set()
        while queue:
            distance, place = heapq.heappop(queue)
            if place not in seen:
                seen.add(place)
                yield distance
                for length, following in roads[place]:
                    heapq.heappush(queue, (distance + length, following))

    @functools.cache
    def best_load(index, room):
        if index == len(weights):
            return 0
        without = best_load(index + 1, room)
        if weights[index] > room:
            return without
        return max(without, weights[index] ** 2 % 23 + best_load(index + 1, room - weights[index]))

    weights = [1 + below(15) for _ in range(24)]
    table = [[0] * 30 for _ in range(30)]
    for row, column in itertools.product(range(1, 30), repeat=2):
        table[row][column] = min(table[row - 1][column], table[row][column - 1]) + (row ^ column)
    return ([bisect.bisect(list(reach(start)), 150.0) for start in range(5)], best_load(0, 60),
            table[-1][-1], math.comb(300, 100 + below(50)) % 9973)


def render_pages():
    """Compile a template to Python, as template engines do."""
    source = ["def render(rows, title='', **extra):", "    yield f'<h1>{title.upper():^30}</h1>'"]
    for _ in range(8):
        source += ["    for number, (name, value) in enumerate(rows, 1):",
                   f"        if value % {2 + below(5)} and not name.startswith({word()!r}):",
                   f"            yield f'<li class={word()}>{{number}}. {{name!r}} {{value:,}}'",
                   f"        elif name in extra or name[-1:] == {word()[0]!r}:",
                   "            yield '<b>{}</b>'.format(name.replace('a', '&auml;').strip())"]
    scope = {}
    exec(compile("\n".join(source), "template", "exec"), scope)
    page = "\n".join(scope["render"]([(word(), below(10**6)) for _ in range(60)], title=word()))
    initials = itertools.groupby(sorted(re.findall(r"'(\w+)'", page), key=str.casefold),
                                 key=lambda name: name[0])
    return binascii.crc32(page.encode()), {key: len(list(group)) for key, group in initials}


checksum = 0
for _ in range(int(sys.argv[2])):
    for part in (read_logs, keep_books, plan_routes, render_pages):
        checksum = binascii.crc32(repr(part()).encode(), checksum)
print(checksum)
