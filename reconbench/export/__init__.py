"""A dataset for Hugging Face, or for fine-tuning."""

from reconbench.export.exporting import FORMATS, export_dataset

__all__ = ["FORMATS", "export_dataset"]
