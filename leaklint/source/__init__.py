"""Finds scripts and notebooks, turns them into syntax trees and resolves the user's imports."""
