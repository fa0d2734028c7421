site_name: deap-hc
theme: readthedocs
nav:
  - index.md
  - choosing.md
  - methods.md
  - pareto.md
  - ar-nsgep.md
  - extending.md
  - data.md
  - cli.md
  - studies.md
  - thesis.md
  - transposons.md
  - benchmarks.md
  - architecture.md
  - api.md
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_options: {warnings: false}
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            heading_level: 3
