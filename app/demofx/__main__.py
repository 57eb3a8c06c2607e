from demofx.cli.main import main

main()
