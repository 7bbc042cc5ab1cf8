"""English words that say nothing about a picture."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# After one of these comes a thing: "a bear", "two flies", "with leaves".
BEFORE_A_NOUN = word_set("""
    a an the this these those some any each every no another other such several many much few both all
    my your his her its our their whose
    one two three four five six seven eight nine ten eleven twelve dozen
    about above across after against along amid among around at atop before behind below beneath beside
    between beyond by during for from in inside into near of on onto outside over past through throughout
    toward towards under underneath upon via with within without
""")

_GRAMMAR = word_set("""
    i me mine myself we us ours ourselves you yours yourself he him himself she hers herself it itself they
    them theirs themselves who whom which what that when where why how there here someone something somebody
    anyone anything everyone everything nothing others
    am is are was were be been being has have had having do does did doing done will would shall should can
    could may might must cannot isn aren wasn weren doesn didn hasn hadn wouldn couldn shouldn ll ve re
    and or nor but if then else than because as so while whilst although though until unless since whether
    either neither not yes to up down out off away again also just only very too quite rather more most less
    least own same ever never always often once now still yet even thus hence however therefore perhaps etc
    get gets got go goes went
""")

# What pages and cameras say about any picture.
_ABOUT_THE_FILE = word_set("""
    image images img photo photos pic pics picture pictures thumbnail thumb fig figure click enlarge
    jpg jpeg png gif webp tif tiff svg dsc dscn http https www com html untitled copyright
""")

STOP_WORDS = BEFORE_A_NOUN | _GRAMMAR | _ABOUT_THE_FILE

# A search does not insist on these, unless it has no other words or they stand in a "phrase".
LINKING_WORDS = word_set("a an the of in on at to by for from with and or is are")
