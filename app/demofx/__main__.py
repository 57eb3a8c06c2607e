from demofx.cli import main

main()
