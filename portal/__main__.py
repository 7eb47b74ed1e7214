import sys

from portal.command import main

sys.exit(main())
