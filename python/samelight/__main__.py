from samelight.cli import main

main()
