"""The worker behind `work`: it claims tasks, runs their handler and delivers the results."""
