from sortal.cli import main

main()
