"""`python -m inkcast`."""

from inkcast.cli import main

raise SystemExit(main())
