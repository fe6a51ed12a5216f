from felix.cli.main import main

main()
