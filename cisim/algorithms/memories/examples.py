"""The patterns that the memories open on."""


def _drawn(art: str) -> list[list[int]]:
    """Pictures that stand side by side, each as one row of ±1."""
    pictures = zip(*(line.split() for line in art.strip().splitlines()), strict=True)
    return [[1 if pixel == "#" else -1 for pixel in "".join(picture)] for picture in pictures]


HEART_TREE_CUP = _drawn("""
    .##.##.  ...#...  #####..
    #######  ..###..  #...###
    #######  .#####.  #...#.#
    #######  #######  #...###
    .#####.  ...#...  #...#..
    ..###..  ...#...  .###...
    ...#...  .#####.  #######
""")
INITIALS = _drawn("""
    #...#  #####  .####
    #...#  ..#..  #....
    #####  ..#..  #....
    #...#  ..#..  #....
    #...#  ..#..  .####
""")
LOOKALIKES = _drawn("""
    #####  #####  ####.
    #....  #....  #...#
    #....  #....  #...#
    ####.  ####.  ####.
    #....  #....  #....
    #....  #....  #....
    #####  #....  #....
""")
DIGITS = _drawn("""
    .#.  ###  ###
    ##.  ..#  ..#
    .#.  ###  .##
    .#.  #..  ..#
    ###  ###  ###
""")
SPRITES = _drawn("""
    ...##...  .######.  .##..##.  ##......
    ..####..  #......#  ########  ###.....
    .######.  #.#..#.#  ########  ####....
    ##.##.##  #......#  ########  #####...
    ########  #.#..#.#  .######.  ######..
    ..#..#..  #..##..#  ..####..  #######.
    .#.##.#.  #......#  ...##...  ##.##...
    #.#..#.#  .######.  ........  #...##..
""")

PAIRS = {
    "pictures": (HEART_TREE_CUP, INITIALS),
    "course": (
        [[1, -1, -1, 1, -1, 1, 1, -1, -1, 1], [1, 1, 1, -1, -1, -1, 1, 1, -1, -1]],
        [[1, -1, -1, -1, -1, 1], [1, 1, 1, 1, -1, -1]],
    ),
    "lookalikes": (LOOKALIKES, DIGITS),
}
PATTERNS = {"pictures": SPRITES, "lookalikes": LOOKALIKES, "four-units": [[1, 1, 1, -1]]}
WEIGHTS = {"seesaw": [[0, -1], [-1, 0]], "chase": [[0, 1], [-1, 0]]}
TALL = {35: 5, 15: 3}
"""Letters and digits stand upright: the columns for these numbers of units."""
