import sys

from duckts.cli.main import main

sys.exit(main())
