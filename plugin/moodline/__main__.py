"""python -m moodline"""

from moodline.cli import main

main()
