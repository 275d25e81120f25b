"""The Jupyter Server extension behind JupyterLab's export menu."""
