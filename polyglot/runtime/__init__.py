"""What generated Python needs at run time. It never imports the compiler."""
