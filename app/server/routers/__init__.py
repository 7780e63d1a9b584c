"""One router a resource. They translate, and leave all deciding to the engine."""
