"""Made-up page furniture to put round training texts, so that the model learns to pass over it."""

import re

import numpy as np

_NOTICES = [
    "Copyright {year} {owner}. All rights reserved.",
    "© {year} {owner}. No part of this publication may be reproduced or stored without the written consent of {owner}.",
    "Permission is granted to copy, share and change this document under the terms of the {licence}, provided that "
    "this notice is kept on all copies.",
    "Permission is hereby given to make and hand out exact copies of this guide, and translations of it, so long as "
    "the copyright line and this permission notice appear in each.",
    "This work is licensed under the {licence}. You may not use this file except as that licence allows.",
    "This is an open access article distributed under the terms of the {licence}, which permits use in any medium "
    "if the original work is properly cited.",
    "The material is provided as is, without warranty of any kind, and {owner} is not liable for any damages arising "
    "from its use.",
    "This message and its attachments are confidential and meant only for the addressee. If you have received it in "
    "error, please tell the sender and delete it.",
    "The views expressed here are those of the authors, and do not necessarily reflect the position of {owner}.",
    "This report contains forward-looking statements that involve risks and uncertainties, and actual results "
    "may differ.",
    "We use cookies to improve your experience of our site. By continuing to browse, you agree to our privacy policy.",
    "Sign up for the {owner} newsletter to get the latest stories in your inbox every morning.",
    "Published on {day} March {year}. Last updated at 10:{day} GMT.",
    "Staff of {owner} contributed to this report.",
    "Editor's note: this story has been updated since it was first published in {year}.",
    "Click here to read more about {topic} from {owner}.",
    "The authors thank their colleagues at {owner} for helpful comments on an earlier draft of this work.",
    "This page was produced by volunteers from scanned images, and may be copied at no cost and with few restrictions.",
    "For more information about {topic}, please contact the press office of {owner} or visit our website.",
]
_CAPTIONS = [
    "{topic} (left) with {other} in {year}",
    "Map showing the location of {topic}, with {other} to the north",
    "A view of {topic} in {year}. Photograph: {owner}",
    "{topic}, pictured in {year}, seen here beside {other}.",
    "An undated file photo shows {topic} and {other}.",
    "{sentence} (Photo by {owner})",
    "{sentence}",
]
_OWNERS = ["the Harbour Trust", "Northfield Media Ltd", "the Open Archive Project", "the Institute", "Eastby Press"]
_LICENCES = [
    "Creative Commons Attribution 4.0 License",
    "Apache License, Version 2.0",
    "GNU Free Documentation License",
]


def with_furniture(blocks: list[str], other_titles: list[str], random: np.random.Generator) -> list[str]:
    """The blocks, with some of: notices, a contents page, captions, and a reference list that cites `other_titles`."""
    text = " ".join(blocks)
    names = re.findall(r"(?<=[a-z] )[A-Z][a-z]+(?: [A-Z][a-z]+)*", text) or ["the site"]
    sentences = re.findall(r"(?<=\. )[A-Z][^.]{50,160}(?=\. )", text) or ["The scene on the day"]

    def fill(templates: list[str]) -> str:
        pools = {"owner": _OWNERS, "licence": _LICENCES, "topic": names, "other": names, "sentence": sentences}
        values = {name: pool[random.integers(len(pool))] for name, pool in pools.items()}
        return str(random.choice(templates)).format(
            **values, year=random.integers(1990, 2026), day=random.integers(10, 29)
        )

    blocks = list(blocks)
    top = int(len(blocks[0]) < 100)  # below any title
    for _ in range(random.integers(3)):
        blocks.insert(top if random.random() < 0.4 else random.integers(top, len(blocks) + 1), fill(_CAPTIONS))
    headings = [block for block in blocks[top:] if len(block) < 60 and block[-1:].isalpha()]
    if len(headings) > 3 and random.random() < 0.3:
        leader = str(random.choice([" ", " . . . . . . ", " ........ "]))
        blocks[top:top] = ["Contents", *(f"{heading}{leader}{page}" for page, heading in enumerate(headings[:20], 2))]
    for _ in range(random.integers(3)):
        blocks.insert(random.choice([0, top, top, len(blocks)]), fill(_NOTICES))
    if random.random() < 0.25:
        blocks += ["References"] * (random.random() < 0.6)
        for title in random.choice([*other_titles, *sentences[:20]], 4):
            blocks.append(
                fill(["{owner}. {year}. "]).capitalize() + f"{title}. " + fill(["In Notes on {topic}, pages {day}-31."])
            )
    return blocks
