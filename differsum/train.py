"""`accelerate launch -m differsum.train` runs `train_accelerate.py` without a clone."""

import runpy

from .own_modules import SOURCE_FOLDER

if __name__ == "__main__":
    # By its path, because users have scripts of that name too.
    runpy.run_path(str(SOURCE_FOLDER / "train_accelerate.py"), run_name="__main__")
