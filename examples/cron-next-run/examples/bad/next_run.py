import sys

for line in sys.stdin:
    print(line[:14] + "00")
