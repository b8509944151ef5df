from geophys.cli import main

raise SystemExit(main())
