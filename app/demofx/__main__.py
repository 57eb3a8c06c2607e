from demofx.studio.cli.main import main

main()
