"""`--jobs`: whole jobs in PyTorch, through our back end, eager and through Inductor."""
